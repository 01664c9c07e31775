from .conducting import IncompleteError as IncompleteError
from .evaluating import evaluate as evaluate
from .learning import learn_prior as learn_prior
from .reporting import report as report
from .services import shared_services as shared_services
from .sweeping import sweep as sweep
