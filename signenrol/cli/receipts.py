"""Commands that ask the open application for a signature, and check its receipts."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from signenrol.cli.session import (
    AccountOption,
    CustomerReferenceArgument,
    JsonOption,
    StoreOption,
    open_session,
    read_api_token,
)
from signenrol.cli.signers import EXIT_REJECTED
from signenrol.cli.terminal import print_error, print_json, print_line, print_table, print_warning
from signenrol.domain.api_protocol import (
    DEFAULT_API_PORT,
    MAX_PORT,
    RequestKind,
    RequestStatus,
    VisitOutcome,
)
from signenrol.errors import SignenrolError
from signenrol.files import OutputKind, check_overwrite
lazy from signenrol.api.client import ApiCallError, LocalApiClient, RequestDocument
lazy from signenrol.domain.errors import InvalidReceiptError
lazy from signenrol.domain.purpose import compute_document_hash
lazy from signenrol.services.receipt_files import verify_receipt, write_receipt
lazy from signenrol.services.receipts import export_public_keys

_OUTCOME_MESSAGES = {
    VisitOutcome.MATCH: "The signature matches.",
    VisitOutcome.NO_MATCH: "The signature does not match.",
    VisitOutcome.CONFIRMED_BY_ID: "The operator confirmed the customer by ID.",
    VisitOutcome.ENROLLED: "The customer is enrolled.",
}


def run_request(
    kind: Annotated[RequestKind, typer.Argument(metavar="verify|enrol")],
    customer_reference: CustomerReferenceArgument,
    purpose: Annotated[str, typer.Option(metavar="TEXT", help="What the signer signs for.")],
    transaction_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Repeating it resumes the same request.")
    ] = None,
    document: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only its SHA-256 is sent.")
    ] = None,
    receipt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write the receipt.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The name of the signer to enrol.")
    ] = None,
    api_port: Annotated[
        int,
        typer.Option(
            metavar="PORT",
            envvar="SIGNENROL_API_PORT",
            min=1,
            max=MAX_PORT,
            help="The port of the local API.",
        ),
    ] = DEFAULT_API_PORT,
    as_json: JsonOption = False,
) -> None:
    """Ask the open application for a signature, and wait.

    The token comes from SIGNENROL_API_TOKEN. Exit status 0 means a match, a confirmation by ID or
    an enrolment; 1 no match; and 2 an error, or a cancelled or expired request.
    """
    check_overwrite(receipt, OutputKind.RECEIPT)  # before the customer signs
    body = {
        "kind": kind,
        "reference": customer_reference,
        "purpose": purpose,
        "transaction_id": transaction_id,
        "document_sha256": compute_document_hash(document) if document else None,
        "name": name,
    }
    request = _wait_for_outcome(LocalApiClient(api_port, read_api_token()), body)
    if receipt:
        write_receipt(receipt, request["receipt"])
    if as_json:
        print_json(request)
    else:
        print_line(_OUTCOME_MESSAGES[request["outcome"]])
    if request["outcome"] == VisitOutcome.NO_MATCH:
        raise typer.Exit(EXIT_REJECTED)


def _wait_for_outcome(client: LocalApiClient, body: dict[str, str | None]) -> RequestDocument:
    """Send the request `body`, and return it once completed. Ctrl-C cancels it."""
    request = client.create_request(body)
    try:
        request = client.wait_until_final(request)
    except KeyboardInterrupt:
        with suppress(SignenrolError):
            client.cancel_request(request)
        raise
    if request["status"] == RequestStatus.CANCELLED:
        raise ApiCallError("The request was cancelled.", "request_cancelled")
    if request["status"] == RequestStatus.EXPIRED:
        raise ApiCallError("The request expired.", "request_expired")
    return request


def run_verify_receipt(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The receipt.")],
    key: Annotated[
        Path, typer.Option(metavar="FILE", help="The public keys: a JWK set, one JWK, or PEM.")
    ],
    document: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The document that it must name.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check a receipt offline, and print what it attests.

    Exit status 0 means that it is authentic, whatever its outcome; 1 that it or the document was
    altered; and 2 an error.
    """
    try:
        claims = verify_receipt(file, key, document).model_dump(mode="json")
    except InvalidReceiptError as error:
        print_error(error.code, str(error), as_json=as_json)
        raise typer.Exit(EXIT_REJECTED) from None
    if as_json:
        print_json(claims)
        return
    print_line(f"The receipt is authentic{', and names this document' if document else ''}.")
    print_table(("Claim", "Value"), claims.items())
    if claims["document_sha256"] and not document:
        print_warning("The document was not checked: add --document.")


def run_public_keys(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The JWK set to write.")],
    store: StoreOption = None,
    account: AccountOption = None,
) -> None:
    """Export the public keys that check this store's receipts."""
    with open_session(store, account) as session:
        export_public_keys(session, file)
    print_line(f"Wrote {file}.")
