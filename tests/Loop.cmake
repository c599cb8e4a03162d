# The C and C++ tests of the history and of JSON look-ups.
