"""How two models differ in meaning. Layout, comments and other ways to write the same number are no difference."""
