"""Statistics of images and of labels."""

import pickle

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from comparing import to_itk
from samples import brightest, on, samples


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
