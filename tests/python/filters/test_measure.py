"""Statistics of images and of labels."""

import pickle

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from comparing import to_itk
from samples import brightest, on, samples
from scipy import ndimage


@on(samples("float32", 3), samples("int16", 3))
def test_statistics(image):
    theirs = sitk.StatisticsImageFilter()
    theirs.Execute(to_itk(image))
    ours = clvox.statistics(image)
    assert (ours.minimum, ours.maximum) == (theirs.GetMinimum(), theirs.GetMaximum())
    span = ours.maximum - ours.minimum
    assert abs(ours.mean - theirs.GetMean()) <= 1e-6 * span
    assert abs(ours.sum - theirs.GetSum()) <= 1e-6 * span * ours.count
    assert abs(ours.variance / theirs.GetVariance() - 1) <= 1e-6


@on(samples("float32", 3))
@pytest.mark.parametrize("fully_connected", [False, True])
def test_label_statistics(image, fully_connected):
    labels = clvox.connected_components(brightest(image, 0.25), fully_connected=fully_connected)
    shapes, levels = sitk.LabelShapeStatisticsImageFilter(), sitk.LabelStatisticsImageFilter()
    shapes.ComputePerimeterOff()
    shapes.Execute(labels.to_simpleitk())
    levels.UseHistogramsOff()
    levels.Execute(image.to_simpleitk(), labels.to_simpleitk())

    def assert_near(ours, theirs, scale):
        assert abs(ours - theirs) <= 1e-10 * max(scale, 1)

    rows = clvox.label_statistics(labels, image)
    assert tuple(row.label for row in rows) == shapes.GetLabels()
    for row in rows:
        label, values = row.label, row.intensity
        assert row.size == shapes.GetNumberOfPixels(label)
        assert (*row.first, *(np.subtract(row.last, row.first) + 1)) == shapes.GetBoundingBox(label)
        assert_near(row.physical_size, shapes.GetPhysicalSize(label), row.physical_size)
        for ours, theirs in zip(row.centroid, shapes.GetCentroid(label), strict=True):
            assert_near(ours, theirs, abs(ours))
        assert (values.minimum, values.maximum) == (levels.GetMinimum(label), levels.GetMaximum(label))
        largest = max(-values.minimum, values.maximum)
        assert_near(values.sum, levels.GetSum(label), largest * row.size)
        assert_near(values.mean, levels.GetMean(label), largest)
        assert_near(values.variance, levels.GetVariance(label), largest**2)


def test_a_label_table_has_columns_and_rows():
    labels = np.zeros((4, 6), np.uint8)
    labels[1:3, 2:5], labels[3, 0] = 7, 2
    table = clvox.label_statistics(labels, np.arange(24, dtype=np.int16).reshape(4, 6))
    columns = {name: values.tolist() for name, values in table.columns.items()}
    assert columns == {
        **{"label": [2, 7], "size": [1, 6], "physical_size": [1, 6], "centroid_x": [0, 3], "centroid_y": [3, 1.5]},
        **{"first_x": [0, 2], "first_y": [3, 1], "last_x": [0, 4], "last_y": [3, 2]},
        **{"minimum": [18, 8], "maximum": [18, 16], "sum": [18, 72], "mean": [18, 12], "variance": [0, 11.6]},
    }
    assert (len(table), table[-1].label, table[-1].centroid, table[0].intensity.count) == (2, 7, (3, 1.5), 1)
    assert table == [table[0], *table[1:]] == pickle.loads(pickle.dumps(table))
    with pytest.raises(IndexError):
        table[2]
    empty = clvox.label_statistics(labels * 0)
    assert (list(empty), empty.columns["label"].shape, "mean" in empty.columns) == ([], (0,), False)


def lumps(shape):
    values = ndimage.gaussian_filter(np.random.default_rng(2).random(shape), 2)
    return ndimage.label(values > np.quantile(values, 0.75))[0].astype(np.uint16)


@pytest.mark.parametrize("shape", [(60, 71), (21, 30, 37)])
def test_shapes_are_those_of_itk(shape):
    labels = sitk.GetImageFromArray(lumps(shape))
    labels.SetSpacing([0.7] * len(shape))
    theirs = sitk.LabelShapeStatisticsImageFilter()
    theirs.ComputeFeretDiameterOn()
    theirs.Execute(labels)
    table = clvox.label_statistics(labels, shape=True)
    assert len(table) > 5
    for row in table:
        assert row.more["surface_area"] == pytest.approx(theirs.GetPerimeter(row.label), 0.003)
        assert row.more["sphericity"] == pytest.approx(theirs.GetRoundness(row.label), 0.003)
        assert row.more["feret_diameter"] == pytest.approx(theirs.GetFeretDiameter(row.label))


def test_the_shape_of_an_ellipsoid_does_not_depend_on_the_grid():
    z, y, x = np.ogrid[-24:25:1.5, -24:25:0.5, -24:25:0.75]
    along, across = 0.6 * x + 0.8 * y, 0.8 * x - 0.6 * y
    inside = (along / 20) ** 2 + (across / 12) ** 2 + (z / 12) ** 2 <= 1
    (row,) = clvox.label_statistics(clvox.Image(inside.astype(np.uint8), spacing=(0.75, 0.5, 1.5)), shape=True)
    surface = 2 * np.pi * 12**2 * (1 + 20 / (12 * 0.8) * np.arcsin(0.8))
    assert row.more["surface_area"] == pytest.approx(surface, 0.015)
    assert [row.more[f"axis_{i}_length"] for i in (1, 2, 3)] == pytest.approx([40, 24, 24], 0.01)
    assert [row.more[f"axis_1_{axis}"] for axis in "xyz"] == pytest.approx([0.6, 0.8, 0], abs=0.01)
    assert row.more["feret_diameter"] == pytest.approx(40, 0.02)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
@pytest.mark.parametrize("specks", [False, True])
def test_percentiles_are_those_of_numpy(dtype, specks):
    labels = np.arange(1500, dtype=np.uint16).reshape(3, 20, 25) // 3 * 5 if specks else lumps((21, 30, 37))
    values = np.random.default_rng(1).normal(0, 5000, labels.shape).astype(dtype)
    if dtype != np.int16:
        values[::3, ::4] = np.nan
    percents = [30, 2.5, 50, 100]
    columns = clvox.label_statistics(labels, values, percentiles=percents).columns
    for i, label in enumerate(columns["label"]):
        own = values[(labels == label) & ~np.isnan(values)].astype(float)
        expected = np.percentile(own, percents) if own.size else [np.nan] * 4
        np.testing.assert_allclose([columns[f"percentile_{p}"][i] for p in percents], expected, rtol=1e-12, atol=1e-9)
    with pytest.raises(ValueError, match="need an intensity"):
        clvox.label_statistics(labels, percentiles=[50])


@pytest.mark.parametrize(("dtype", "step"), [(np.uint32, 1), (np.uint32, 3), (np.int32, -1001), (np.float32, -7)])
def test_the_columns_of_many_labels_are_those_of_numpy(dtype, step):
    numbers = np.random.default_rng(1).permutation(np.arange(120_000) // 2).reshape(300, 400)
    columns = clvox.label_statistics((numbers * step).astype(dtype)).columns
    rising = slice(None, None, np.sign(step))
    np.testing.assert_array_equal(columns["label"][rising], np.arange(1, 60_000) * step)
    assert (columns["size"] == 2).all()
    for axis, indices in zip("yx", np.indices(numbers.shape), strict=True):
        pairs = indices.flat[np.argsort(numbers, None)].reshape(-1, 2)[1:]
        for name, expected in ("first", pairs.min(1)), ("last", pairs.max(1)), ("centroid", pairs.mean(1)):
            np.testing.assert_array_equal(columns[f"{name}_{axis}"][rising], expected)


def test_a_label_that_is_no_whole_number_is_refused():
    with pytest.raises(ValueError, match="a label is 2.5"):
        clvox.label_statistics(np.float32([[1, 2.5]]))


def test_shapes_and_percentiles_are_the_same_in_tiles():
    labels = lumps((64, 100, 110))
    options = {"shape": True, "percentiles": [30]}
    whole = clvox.label_statistics(labels, labels * 2, **options).columns
    small = clvox.Context(memory_budget=3 << 20)
    split = clvox.label_statistics(clvox.Image(labels, context=small), labels * 2, **options).columns
    for name, values in whole.items():
        np.testing.assert_allclose(split[name], values, rtol=1e-9, atol=1e-9)
