"""The synthetic signatures that the demo plays back on the canvas."""

import zlib
from collections import Counter
from itertools import count

from signenrol.signature.model import Signature
from signenrol.synthetic.layout import SignatureStyle
from signenrol.synthetic.signer import SyntheticSigner

# The seed and style of each initial demo signer: three of each category.
DEMO_SIGNERS = (
    (1, SignatureStyle.FULL_NAME),
    (2, SignatureStyle.SURNAME),
    (3, SignatureStyle.PARAPH),
    (4, SignatureStyle.FULL_NAME),
    (5, SignatureStyle.SURNAME),
    (6, SignatureStyle.PARAPH),
    (7, SignatureStyle.FULL_NAME),
    (8, SignatureStyle.SURNAME),
    (9, SignatureStyle.PARAPH),
)


def format_demo_identity(signer_number: int) -> tuple[str, str]:
    """Return the customer reference and name of the demo signer `signer_number`."""
    return f"DEMO-{signer_number:03}", f"Synthetic signer {signer_number:02}"


class DemoSignatureGenerator:
    """Generates signatures by customer reference. None repeats, since that would be a replay."""

    def __init__(self) -> None:
        self._signers = {
            format_demo_identity(signer_number)[0]: SyntheticSigner(*parameters)
            for signer_number, parameters in enumerate(DEMO_SIGNERS, start=1)
        }
        self._signature_indices = count()
        self._new_signer_numbers = count(len(DEMO_SIGNERS) + 1)
        self._restart_counts = Counter[str]()

    def generate_genuine(self, customer_reference: str) -> Signature:
        """Return a new genuine signature for `customer_reference`."""
        return self._get_signer(customer_reference).generate_genuine(next(self._signature_indices))

    def generate_forgery(self, customer_reference: str) -> Signature:
        """Return a new skilled forgery for `customer_reference`."""
        return self._get_signer(customer_reference).generate_forgery(next(self._signature_indices))

    def switch_to_full_name(self, customer_reference: str) -> None:
        """Give `customer_reference` a new full-name signature, as the advice recommends."""
        self._restart_counts[customer_reference] += 1
        seed = _compute_seed(customer_reference) + self._restart_counts[customer_reference]
        self._signers[customer_reference] = SyntheticSigner(seed, SignatureStyle.FULL_NAME)

    def allocate_identity(self) -> tuple[str, str]:
        """Return an unused customer reference and name."""
        return format_demo_identity(next(self._new_signer_numbers))

    def _get_signer(self, customer_reference: str) -> SyntheticSigner:
        if customer_reference not in self._signers:
            self._signers[customer_reference] = SyntheticSigner(_compute_seed(customer_reference))
        return self._signers[customer_reference]


def _compute_seed(customer_reference: str) -> int:
    return zlib.crc32(customer_reference.encode())
