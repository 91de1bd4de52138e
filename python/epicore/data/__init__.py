"""The data types that readers make and analyses take."""
