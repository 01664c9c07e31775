"""An experiment's record, shown as one web page or written as figures and tables."""
