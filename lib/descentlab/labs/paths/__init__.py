"""Any optimizer on any surface. Most lessons use these."""
