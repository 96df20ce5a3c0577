"""The methods. `catalogue` lists them, and each family has a package."""
