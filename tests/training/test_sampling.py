import numpy as np
import pytest

from pycbc_mlgw.surrogate.model.seobnrv4hm_floors import FLOORS
from pycbc_mlgw.training.recipe import load_recipe
from pycbc_mlgw.training.sampling import sample_group


@pytest.mark.parametrize("name", ["default", "paper"])
def test_runs_stay_inside_their_group(name):
    recipe = load_recipe(name)
    spin = recipe.domain.max_spin
    for key, group in recipe.runs.items():
        box = [group.q or (1, recipe.domain.max_mass_ratio)]
        low, high = np.transpose([*box, group.chi1 or (-spin, spin), group.chi2 or (-spin, spin)])
        points = sample_group(recipe, key)[:, :3]
        assert len(points) == group.size
        assert ((low <= points) & (points <= high)).all()


def test_a_group_straddles_the_jump_of_the_55_mode():
    q, chi1, chi2, _ = sample_group(load_recipe("default"), "faint_55").T
    peak = FLOORS[5, 5].signed_peak((q - 1) / (q + 1), (chi1 + chi2) / 2, (chi1 - chi2) / 2)
    assert np.abs(peak).max() < 7e-4
    for side in 1, -1:
        assert np.mean((side * peak > 0) & (side * peak < 1e-4)) > 0.1
