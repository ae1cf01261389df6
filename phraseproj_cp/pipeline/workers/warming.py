"""Having the kernels ready before they are called, which on a first run means compiling them."""

from collections.abc import Sequence

from phraseproj_cp.core.kernels.compiled import announce_compiling, kernels_of
from phraseproj_cp.settings.groups import SolvingSettings


def kernel_modules(settings: SolvingSettings, has_links: bool) -> list[str]:
    """The modules whose kernels a run is sure to call, in the order in which it first does."""
    modules = []
    if settings.needs_model(has_links):
        modules += [
            "core.kernels.hashing",
            "model.align.spelling",
            "model.align.em",
            "model.align.hmm",
            "model.align.lexicon",
        ]
        modules += ["model.parallel", "model.spans.signals", "model.spans.probabilities"]
    if not has_links:
        is_learned = settings.symmetrization == "learned"
        modules += (
            ["model.align.linking", "core.kernels.network"]
            if is_learned
            else ["model.align.symmetrize"]
        )
    if settings.objective == "logprob":
        modules.append("model.spans.scoring")
    if settings.solver == "auto":
        modules.append("solvers.search")
    return [*modules, "solvers.checker"]


def need_compiling(modules: Sequence[str]) -> bool:
    """Whether the cache lacks a kernel of these modules. If so, the user is told."""
    lacks_one = not all(kernel.cache.is_filled() for kernel in kernels_of(modules))
    if lacks_one:
        announce_compiling(True)
    return lacks_one


def warm_up(modules: Sequence[str]) -> None:
    """Load or compile the kernels from the last to the first, while the run starts on the first."""
    for kernel in reversed(kernels_of(modules)):
        kernel.compile_unless_taken()
