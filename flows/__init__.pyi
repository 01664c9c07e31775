from .evaluating import evaluate as evaluate
from .failures import IncompleteError as IncompleteError
from .learning import learn_prior as learn_prior
from .reporting import report as report
from .services import shared_services as shared_services
from .sweeping import sweep as sweep
