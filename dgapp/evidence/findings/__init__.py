"""Which regions or measures answer the study's question, and how large their effects are."""
