"""Every combination of SNPs, tested."""
