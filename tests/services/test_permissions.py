"""Walks every workflow in `services/`, so that a new one cannot omit its role check."""

import ast
import inspect
import pkgutil
from annotationlib import Format
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from signenrol import services
from signenrol.domain.enums import CaptureSource
from signenrol.domain.errors import PermissionDeniedError
from signenrol.domain.records import ReviewVerdict
from signenrol.domain.site import Permission, Role
from signenrol.services.accounts import set_role
from signenrol.services.enrolment import begin_enrolment
from signenrol.services.permissions import declared_permissions, requires_permission
from signenrol.services.review import load_report_data, record_finding
from signenrol.services.verification import begin_verification
from tests.stores import (
    OPERATOR_NAME,
    capture_all_samples,
    create_impostor_probe,
    create_reviewer_session,
)

DENIED_ROLES = {
    Permission.SERVE: [Role.REVIEWER],
    Permission.REVIEW: [Role.OPERATOR],
    Permission.ADMINISTER: [Role.OPERATOR, Role.REVIEWER],
}
EXPECTED_PERMISSIONS = {
    Permission.SERVE: """begin_enrolment begin_re_enrolment begin_verification verify_file
        record_id_check adapt_template""",
    Permission.REVIEW: """read_audit_rows export_audit_trail load_report_data log_report_export
        load_signer_details load_template load_attempt_probe record_finding compare_file
        list_conflicts export_signers preview_import apply_import load_store_corpus check_store""",
    Permission.ADMINISTER: """list_accounts add_account set_role disable_account reset_passphrase
        renew_recovery_code create_backup restore_store enrol_directory install_calibration
        resolve_conflict erase_by_customer_reference erase_signer unlock_signer undo_adaptation
        export_personal_data change_settings rename_kiosk""",
}


def iter_public_functions():
    """Yield the public functions, methods and hand-written constructors of `services/`."""
    for module_info in pkgutil.iter_modules(services.__path__, "signenrol.services."):
        module = import_module(module_info.name)
        for name, member in list(vars(module).items()):
            is_definition = inspect.isfunction(member) or inspect.isclass(member)
            if not is_definition or name.startswith("_") or member.__module__ != module.__name__:
                continue
            for candidate in [*vars(member).values()] if inspect.isclass(member) else [member]:
                function = getattr(candidate, "__func__", candidate)
                if (
                    inspect.isfunction(function)
                    and inspect.unwrap(function).__code__.co_filename == module.__file__
                    and (function.__name__ == "__init__" or not function.__name__.startswith("_"))
                ):
                    yield function


def get_signature(function):
    return inspect.signature(function, annotation_format=Format.STRING)


def test_declaring_a_permission_evaluates_no_annotation():
    evaluations = []

    @requires_permission(Permission.REVIEW)
    def run_workflow(session: evaluations.append("session")):
        pass

    run_workflow(None)
    assert evaluations == []


def is_workflow(function):
    parameter_names = get_signature(function).parameters.keys()
    return bool(parameter_names & {"session", "supervisor"}) or (
        "_session.store" in inspect.getsource(function)
    )


WORKFLOWS = [function for function in iter_public_functions() if is_workflow(function)]


def call_with_session(workflow, session):
    """Call `workflow` with `session`, and `None` for every other required argument."""
    values = {"session": session, "supervisor": session, "self": SimpleNamespace(_session=session)}
    args, kwargs = [], {}
    for name, parameter in get_signature(workflow).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            kwargs[name] = values.get(name)
        elif parameter.kind is not parameter.VAR_KEYWORD:
            args.append(values.get(name))
    workflow(*args, **kwargs)


def test_every_workflow_declares_its_permission():
    assert len(WORKFLOWS) > 60
    assert [
        f"{workflow.__module__}.{workflow.__qualname__}"
        for workflow in WORKFLOWS
        if workflow not in declared_permissions
    ] == []


def test_workflows_declare_the_documented_permissions():
    permissions = {
        workflow.__qualname__: declared_permissions.get(workflow) for workflow in WORKFLOWS
    }
    for permission, names in EXPECTED_PERMISSIONS.items():
        assert [name for name in names.split() if permissions[name] is not permission] == []


def test_every_workflow_rejects_the_roles_that_lack_its_permission(session, operator):
    sessions = {Role.OPERATOR: operator, Role.REVIEWER: create_reviewer_session(session)}
    audit_trail = session.store.read_audit_trail()
    for workflow, permission in declared_permissions.items():
        for role in DENIED_ROLES.get(permission, ()):
            with pytest.raises(PermissionDeniedError):
                call_with_session(workflow, sessions[role])
    assert session.store.read_audit_trail() == audit_trail


def test_no_front_end_imports_an_internal_step():
    internal_names = {step.__name__ for step in WORKFLOWS if not declared_permissions.get(step)}
    package_directory = Path(services.__path__[0]).parent
    imported_names = {
        alias.name
        for front_end in ("ui", "cli", "api")
        for path in (package_directory / front_end).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and "services" in node.module
        for alias in node.names
    }
    assert "begin_enrolment" in imported_names
    assert imported_names & internal_names == set()


def test_a_reviewer_reads_annotates_and_reports(session, signer):
    reviewer = create_reviewer_session(session)
    record_finding(reviewer, signer.id, ReviewVerdict.APPROVED)
    assert load_report_data(reviewer, signer.id).history.verdict is ReviewVerdict.APPROVED


def test_a_role_change_stops_an_enrolment_or_verification_in_progress(session, operator, signer):
    enrolment = capture_all_samples(begin_enrolment(operator, "T-2", "Test signer 2"), 2)
    verification = begin_verification(operator, signer.id)
    set_role(session, OPERATOR_NAME, Role.REVIEWER)
    with pytest.raises(PermissionDeniedError):
        enrolment.save()
    with pytest.raises(PermissionDeniedError):
        verification.verify_probe(create_impostor_probe(), CaptureSource.PEN)
