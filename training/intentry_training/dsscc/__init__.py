"""Deep semi-supervised contrastive clustering (Kumar et al., 2022)."""
