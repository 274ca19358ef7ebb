"""What a bank's code says of a transaction. Many banks carry their codes of MT940 over into CAMT.053."""

from collections.abc import Iterable

# Of each kind: ISO 20022 sub-families, SWIFT's transaction types, and German business transaction codes.
# FCHG is not among the fees, since some banks give it to any debit.
_FEES = frozenset({"CHRG", "FEES", "COMM", "COME", "COMT"} | {"NCHG", "NCOM"} | {"806", "807", "808", "809"})
_RETURNS = frozenset(
    {"RRTN", "ARET", "UPDD", "PRDD", "RPCR", "RCDD", "XRTN"} | {"NRTI", "FRTI"} | {"108", "109", "159", "181", "184"}
)
_BATCHES = frozenset({"188", "189", "191", "192", "194", "195", "196", "197"})


def read(codes: Iterable[str]) -> dict[str, bool]:
    """The fields of a `Transaction`."""
    own = {each.upper() for each in codes}
    return {"is_fee": bool(own & _FEES), "is_return": bool(own & _RETURNS), "is_batch": bool(own & _BATCHES)}
