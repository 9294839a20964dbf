"""The families of features. Each is one class with the methods of `family.Family`."""
