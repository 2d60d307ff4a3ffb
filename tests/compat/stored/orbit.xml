<?xml version="1.0"?>
<!DOCTYPE RTKGEOMETRY>
<RTKThreeDCircularGeometry version="3">
  <SourceToIsocenterDistance>1000</SourceToIsocenterDistance>
  <SourceToDetectorDistance>1500</SourceToDetectorDistance>
  <Projection>
    <GantryAngle>0</GantryAngle>
    <Matrix>
      -1500 0 0 -0
      0 -1500 0 -0
      0 0 1 -1000
    </Matrix>
  </Projection>
  <Projection>
    <GantryAngle>120</GantryAngle>
    <Matrix>
      750 -0 1299.0381056766587 -0
      -0 -1500.0000000000002 0 0
      0.8660254037844392 0 -0.5 -1000.0000000000003
    </Matrix>
  </Projection>
  <Projection>
    <GantryAngle>240</GantryAngle>
    <Matrix>
      750 0 -1299.0381056766587 -0
      0 -1500.0000000000002 0 0
      -0.8660254037844392 0 -0.5 -1000.0000000000003
    </Matrix>
  </Projection>
</RTKThreeDCircularGeometry>
