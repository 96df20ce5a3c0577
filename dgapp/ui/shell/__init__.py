"""What surrounds the four steps: the start page, the menus, and opening and saving."""
