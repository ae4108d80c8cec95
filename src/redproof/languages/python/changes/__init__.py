"""Which definitions of the product a change edits, and which edits need no test."""
