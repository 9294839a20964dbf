"""One module for each study that needs code beyond its notebook. They are found by themselves."""
