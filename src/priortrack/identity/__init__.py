"""What decides a result, so that one is reused only while all of that is the same."""
