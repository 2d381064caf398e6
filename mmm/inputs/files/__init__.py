"""From a file or DataFrame to a `Table` of named columns."""
