"""From records to stored translations: sentences, protected terms, the store, and the asking."""
