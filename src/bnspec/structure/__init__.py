"""Independence tests, graphs learnt from data, and the verdicts on mined rules."""
