"""What one op of an Ethos-U can do. Vela takes a convolution beyond these apart, at a high cost."""

MAX_STRIDE = 3
MAX_DILATION = 2
MAX_KERNEL_SIDE = 64
# Channels lie in bricks of this many, so a row of this many elements is copied at full speed.
BRICK = 16
# TOSA's level 8K allows a concat so many inputs.
MAX_PIECES = 64
