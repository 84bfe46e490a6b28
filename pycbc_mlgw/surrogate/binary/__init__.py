"""A caller's parameters, checked and converted once for every interface."""
