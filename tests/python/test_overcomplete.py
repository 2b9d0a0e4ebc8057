"""More sources than channels, through the estimator."""

import pickle

import numpy as np
import polyad
import pytest

from support import wide_mixture


def test_seven_sources_come_from_five_channels(tmp_path):
    x, mixing = wide_mixture()
    ica = polyad.ICA(method="overcomplete").fit(x)
    assert [note.code for note in ica.report_.notes] == ["estimated_rank"]
    cosines = (mixing / np.linalg.norm(mixing, axis=0)).T @ ica.mixing_
    assert (abs(cosines / np.linalg.norm(ica.mixing_, axis=0)).max(1) > 0.98).all()
    filters = np.linalg.solve(np.cov(x.T), ica.mixing_)
    np.testing.assert_allclose(ica.components_, (filters / (filters * ica.mixing_).sum(0)).T)
    ica.save(tmp_path)
    for model in ica, polyad.ICA.load(tmp_path), pickle.loads(pickle.dumps(ica)):
        sources = model.transform(x)
        assert sources.shape == (len(x), 7)
        np.testing.assert_allclose(model.inverse_transform(sources), x, atol=1e-9)
        sources[:, 2] = 0
        np.testing.assert_allclose(model.remove(x, 2), model.inverse_transform(sources), atol=1e-9)
    assert "unassessed" in [note.code for note in ica.assess(x).notes]


def test_too_many_components_are_doubted_or_refused():
    x = wide_mixture()[0]
    with pytest.warns(polyad.NoteWarning) as caught:
        ica = polyad.ICA(9, "overcomplete").fit(x)
    assert "loose" in [note.code for note in ica.report_.notes]
    assert any("only loosely" in str(warning.message) for warning in caught)
    with pytest.raises(ValueError, match="that is for overcomplete"):
        polyad.ICA(7).fit(x)
