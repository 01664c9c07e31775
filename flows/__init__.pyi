from .learning import learn_prior as learn_prior
