"""What the routines and the model call. A tool reads files and the ledger, and gives details and rows."""
