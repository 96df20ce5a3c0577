"""What a consortium or a vendor means by its columns and codes. Each has a file here."""
