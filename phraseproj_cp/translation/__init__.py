"""From records to stored translations: sentences, terms, translators, checks and the store."""
