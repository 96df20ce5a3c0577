"""Many variants at once, as a polygenic score and a scan need them."""
