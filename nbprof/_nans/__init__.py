"""`check=`: finds the op at which a NaN or an infinity that reached a result was born.

`watch` looks at the outputs of every call, and `lineage` keeps the calls that gave bad ones.
Only those that led to a result are run again, by `replay`, from the programs that JAX has traced.
"""
