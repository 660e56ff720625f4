"""PyVista, with multisampling off unless the job has it, and with pixels read straight from VTK's render window."""

from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules import vtkRenderingOpenGL2 as vtk_gl
from vtkmodules.vtkCommonDataModel import vtkPiecewiseFunction
from vtkmodules.vtkFiltersCore import vtkTriangleMeshPointNormals  # type: ignore[import-not-found, unused-ignore]
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction, vtkVolume
from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkOpenGLGPUVolumeRayCastMapper

from tools.benchmark import fields, motion
from tools.benchmark.engines.protocol import Engine, Picture
from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array


class PyVista(Engine):
    def __init__(self, job: Job, path: Path) -> None:
        self._job = job
        self._plotter = plotter = pv.Plotter(off_screen=True, window_size=list(job.size), lighting="none")
        self._window = plotter.render_window
        self._window.SetMultiSamples(4 * job.is_studio)
        self._load(path)
        plotter.set_background(motion.BACKGROUND)
        self._light = pv.Light(position=np.negative(motion.LIGHT_DIRECTION), focal_point=motion.TARGET)
        if job.is_studio:
            plotter.renderer.AutomaticLightCreationOff()
            plotter.set_environment_texture(pv.Texture(fields.sky(64, 128)), resample=True, show_background=False)
        else:
            plotter.add_light(self._light)
        if job.shadows:
            plotter.renderer.SetPass(_shadow_passes())
        self._camera = camera = plotter.camera
        camera.focal_point, camera.up, camera.view_angle = motion.TARGET, motion.UP, motion.YFOV
        camera.clipping_range = motion.NEAR, motion.FAR
        width, height = job.size
        self._color, self._depth = np.empty((height, width, 4), np.uint8), np.empty((height, width), np.float32)
        # These share memory with the numpy arrays, so that VTK reads into them with no copy.
        self._vtk_color = pv.convert_array(self._color.reshape(-1, 4))
        self._vtk_depth = pv.convert_array(self._depth.ravel())
        # Swapping would only copy the frame to a second buffer that nobody looks at.
        self._window.SwapBuffersOff()

    def _load(self, path: Path) -> None:
        if path.suffix == ".npy":
            self._plotter.renderer.AddVolume(_volume(self._job, path))
        elif self._job.shows == "points":
            look = {"style": "points", "point_size": fields.POINT_SIZE, "lighting": False}
            self._plotter.add_mesh(pv.read(path), scalars="RGB", rgb=True, render=False, **look)
        elif path.suffix == ".ply":
            self._plotter.add_mesh(pv.read(path), color="white", pbr=self._job.is_studio, render=False)
        elif self._job.moves == "time":
            # The importer leaves skins in their bind pose, and only the reader bends them.
            self._reader = pv.GLTFReader(path).reader
            self._reader.UpdateInformation()
            self._reader.EnableAnimation(0)
            self._reader.SetFrameRate(0)
            self._actor = self._plotter.add_mesh(self._posed(0.0), color="teal", pbr=True, render=False)
            self._actor.GetProperty().BackfaceCullingOn()
        else:
            self._plotter.import_gltf(path, set_camera=False)
            # VTK asks for 4x anisotropic filtering, which we leave off on llvmpipe, and which doubles its time.
            for actor in self._actors():
                if (texture := actor.GetProperty().GetTexture("albedoTex")) is not None:
                    texture.SetMaximumAnisotropicFiltering(1)

    def replace_model(self, path: Path) -> None:
        self._plotter.renderer.RemoveAllViewProps()
        self._load(path)
        self._camera.clipping_range = motion.NEAR, motion.FAR

    def draw(self, eye: Array) -> Picture:
        self._camera.SetPosition(*eye)
        self._window.Render()
        corners = 0, 0, self._job.size[0] - 1, self._job.size[1] - 1
        self._window.GetRGBACharPixelData(*corners, False, self._vtk_color)
        if self._job.depth:
            self._window.GetZbufferData(*corners, self._vtk_depth)
        return Picture(self._color[::-1], self._depth if self._job.depth else None)

    def rest_state(self) -> Array:
        actors = self._actors()
        if self._job.moves == "nodes":
            self._matrices = [pv.vtkmatrix_from_array(pv.array_from_vtkmatrix(actor.GetMatrix())) for actor in actors]
            for actor, matrix in zip(actors, self._matrices, strict=True):
                actor.SetUserMatrix(matrix)
            return np.array([pv.array_from_vtkmatrix(matrix) for matrix in self._matrices])
        self._mesh = actors[0].GetMapper().GetInput()
        # The filter passes existing normals through, so it gets a copy that shares only the points and faces.
        bare = pv.PolyData()
        bare.CopyStructure(self._mesh)
        self._normals = vtkTriangleMeshPointNormals()
        self._normals.SetInputData(bare)
        return np.array(pv.convert_array(self._mesh.GetPoints().GetData()))

    def move_vertices(self, positions: Array) -> None:
        points = self._mesh.GetPoints()
        pv.convert_array(points.GetData())[:] = positions
        points.GetData().Modified()
        self._normals.Update()
        self._mesh.GetPointData().SetNormals(self._normals.GetOutput().GetPointData().GetNormals())

    def move_nodes(self, matrices: Array) -> None:
        for matrix, elements in zip(self._matrices, matrices.reshape(-1, 16).tolist(), strict=True):
            matrix.DeepCopy(elements)

    def set_time(self, seconds: float) -> None:
        self._actor.GetMapper().SetInputData(self._posed(seconds))

    def _posed(self, seconds: float) -> Any:
        self._reader.UpdateTimeStep(seconds)
        leaves = self._reader.GetOutput().NewIterator()
        leaves.InitTraversal()
        return leaves.GetCurrentDataObject()

    def move_light(self, direction: Array) -> None:
        self._light.SetPosition(*-direction)

    def device(self) -> str:
        lines: list[str] = self._window.ReportCapabilities().splitlines()
        return next((line.partition(":")[2].strip() for line in lines if "renderer string" in line), "")

    def _actors(self) -> list[Any]:
        return list(self._plotter.renderer.GetActors())


class TunedPyVista(PyVista):
    """Back faces are culled, and a still scene becomes one mesh with vertex colours and one Phong material."""

    def _load(self, path: Path) -> None:
        super()._load(path)
        if path.suffix == ".glb":
            merged = pv.merge([_baked(actor) for actor in self._actors()], merge_points=False)
            self._plotter.renderer.RemoveAllViewProps()
            self._plotter.add_mesh(merged, scalars="color", rgb=True, render=False)
        self._actors()[0].GetProperty().BackfaceCullingOn()


def _volume(job: Job, path: Path) -> Any:
    """VTK's GPU ray caster, held to the job's sample distance, which it would otherwise lengthen to keep up."""
    array = np.load(path)
    grid = pv.ImageData(dimensions=array.shape, spacing=(fields.SPACING,) * 3, origin=fields.CORNER)
    grid["values"] = array.ravel(order="F")
    volume, colors, opacities = vtkVolume(), vtkColorTransferFunction(), vtkPiecewiseFunction()
    for value, color, opacity in fields.GREYS if job.shows == "maximum" else fields.TRANSFERS[path.name]:
        colors.AddRGBPoint(value, *color)
        opacities.AddPoint(value, opacity if job.shows == "composite" else 1)
    look = volume.GetProperty()
    look.SetColor(colors)
    look.SetScalarOpacity(opacities)
    look.SetScalarOpacityUnitDistance(fields.SPACING)
    look.SetInterpolationTypeToLinear()
    look.SetShade(job.shows != "maximum")
    mapper = vtkOpenGLGPUVolumeRayCastMapper()
    mapper.SetInputData(grid)
    mapper.AutoAdjustSampleDistancesOff()
    mapper.SetSampleDistance(fields.STEP * fields.SPACING)
    if job.shows == "maximum":
        mapper.SetBlendModeToMaximumIntensity()
    elif job.shows == "first":
        mapper.SetBlendModeToIsoSurface()
        look.GetIsoSurfaceValues().SetValue(0, fields.LEVEL)
    volume.SetMapper(mapper)
    return volume


def _shadow_passes() -> Any:
    """PyVista's own `enable_shadows` would first draw the whole scene without them."""
    shadows, passes = vtk_gl.vtkShadowMapPass(), vtk_gl.vtkRenderPassCollection()
    # With the default of 11, light leaks through anything near the surface that it shades.
    shadows.GetShadowMapBakerPass().SetExponentialConstant(80)
    passes.AddItem(shadows.GetShadowMapBakerPass())
    passes.AddItem(shadows)
    sequence, with_camera = vtk_gl.vtkSequencePass(), vtk_gl.vtkCameraPass()
    sequence.SetPasses(passes)
    with_camera.SetDelegatePass(sequence)
    return with_camera


def _baked(actor: Any) -> Any:
    matrix = pv.array_from_vtkmatrix(actor.GetMatrix())
    mesh = pv.wrap(actor.GetMapper().GetInput()).transform(matrix, inplace=False)
    mesh["color"] = np.full((mesh.n_points, 3), np.multiply(actor.GetProperty().GetColor(), 255), np.uint8)
    return mesh
