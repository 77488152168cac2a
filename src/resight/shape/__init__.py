"""Body shape from a silhouette (Nambiar, Bernardino and Nascimento, 2016), on arrays."""
