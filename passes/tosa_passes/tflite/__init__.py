"""Files for TFLite Micro on an Ethos-U. docs/tflite.md says what they hold.

    a .tflite file -> placing --+
                                +-> parts -> state, the search, Vela -> assembling, memory -> a file
    a module ------> float_ends +

`compiling` leads through that, and `contest` says whether the result beats Vela's own. `runtime` runs a file,
and `checking` compares that run with the source's.
"""
