"""Small tools for lanes: the exponential, random draws and triples."""

from tdsignal.jit.compiler import inline
from tdsignal.jit.lanes import Lanes, bits_of, fma, from_bits, larger, smaller, where
from tdsignal.jit.records import Record, Table

Triple = tuple[Lanes, Lanes, Lanes]  # for the three inputs, or for buy, hold and sell

LOG2_E = 1.4426950408889634
ROUNDER = 1.5 * 2**23  # added to a float32, leaves its nearest whole number in the low bits
C1, C2, C3, C4 = 0.69312199, 0.24023718, 0.05591689, 0.00960040  # of 2**x, by least squares
ONE_AS_BITS = 0x3F800000


@inline
def exp(x: Lanes) -> Lanes:
    """e**x within 4e-6 of its size. x is held to +-20, which keeps products from underflowing."""
    x = smaller(larger(x, -20.0), 20.0)
    rounded = fma(x, LOG2_E, ROUNDER)
    rest = fma(x, LOG2_E, ROUNDER - rounded)
    power = fma(fma(fma(fma(rest, C4, C3), rest, C2), rest, C1), rest, 1.0)
    return from_bits(bits_of(power) + (bits_of(rounded) << 23))


@inline
def uniform(owner: Record) -> Lanes:
    """The next draw in [0, 1) from the owner's own stream: Marsaglia's xorshift32."""
    word = owner.draw
    word ^= word << 13
    word ^= word >> 17
    word ^= word << 5
    owner.draw = word
    return from_bits((word >> 9) + ONE_AS_BITS) - 1.0


@inline
def get(three: Table) -> Triple:
    return three[0], three[1], three[2]


@inline
def put(three: Table, values: Triple) -> None:
    three[0], three[1], three[2] = values


@inline
def dot(three: Table, values: Triple, start: Lanes) -> Lanes:
    return fma(three[0], values[0], fma(three[1], values[1], fma(three[2], values[2], start)))


@inline
def one_hot(buy: Lanes, sell: Lanes) -> Triple:
    """Buy, hold and sell as ones and zeros, from two masks that never both hold."""
    return where(buy, 1.0, 0.0), where(buy | sell, 0.0, 1.0), where(sell, 1.0, 0.0)
