//! Interactive game music that lands on the right sample of the right bar.
