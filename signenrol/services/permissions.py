"""The role check that every workflow declares. A test fails for a workflow without one."""

from collections.abc import Callable
from functools import wraps
from inspect import getargs, unwrap
from typing import Any

from signenrol.domain.site import Permission

SESSION_PARAMETERS = ("supervisor", "session", "self")  # in order of precedence

# By declared function; `None` for an internal step.
declared_permissions: dict[Callable[..., object], Permission | None] = {}


def requires_permission[**P, R](
    permission: Permission,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Return a decorator that checks `permission` before each call of a workflow.

    The checked session is the argument `supervisor` or `session`, or else `self._session`.
    A `session` of `None` passes: the workflow then uses no store.
    """

    def wrap_workflow(workflow: Callable[P, R]) -> Callable[P, R]:
        if permission is Permission.ANY_ROLE:  # the store itself rejects a disabled account
            declared_permissions[workflow] = permission
            return workflow
        # Not `inspect.signature`: it resolves the lazy imports in annotations, in any format.
        parameter_names = getargs(unwrap(workflow).__code__).args
        session_parameter = next(
            session_parameter
            for session_parameter in SESSION_PARAMETERS
            if session_parameter in parameter_names
        )

        @wraps(workflow)
        def run_checked(*args: P.args, **kwargs: P.kwargs) -> R:
            argument: Any = (kwargs | dict(zip(parameter_names, args, strict=False))).get(
                session_parameter
            )
            if (
                session := argument._session
                if argument and session_parameter == "self"
                else argument
            ):
                session.require_permission(permission)
            return workflow(*args, **kwargs)

        declared_permissions[run_checked] = permission
        return run_checked

    return wrap_workflow


def internal_step[**P, R](step: Callable[P, R]) -> Callable[P, R]:
    """Declare that only checked workflows call `step`, and that no front end may import it."""
    declared_permissions[step] = None
    return step
