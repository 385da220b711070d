"""Tables of labels, as spreadsheets save them."""
