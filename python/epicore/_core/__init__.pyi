"""The compiled core. Each `_core_<instruction set>` module has this interface."""

from . import barcode as barcode
from . import evolve as evolve
from . import genotype as genotype
from . import linkage as linkage
from . import pedigree as pedigree
from . import relief as relief
from . import scan as scan
from . import statistics as statistics
from . import text as text

def supported_instruction_sets() -> list[str]: ...
def vector_bits() -> int: ...
def compiler() -> str: ...
def release_threads() -> None: ...
