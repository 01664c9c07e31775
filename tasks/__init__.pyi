from .codes import code_descriptors as code_descriptors
from .descriptors import extract_descriptors as extract_descriptors
from .dictionary import learn_atoms as learn_atoms
