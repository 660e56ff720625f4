"""The parts of glTF 2.0's JSON that are read, with the specification's defaults. Other keys are skipped."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field

Whole: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]
Number: TypeAlias = Annotated[float, Meta(ge=-1e39, le=1e39)]
"""Anything that fits a float32, and so no NaN."""
UvSet: TypeAlias = Annotated[int, Meta(ge=0, le=31)]
Vector2: TypeAlias = tuple[Number, Number]
Vector3: TypeAlias = tuple[Number, Number, Number]
Vector4: TypeAlias = tuple[Number, Number, Number, Number]
Attributes: TypeAlias = dict[str, Whole]

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)


class Entry(Struct, rename="camel", frozen=True, gc=False):
    """JSON has no cycles, so the garbage collector need not track the tens of thousands of these in a large file."""


class Buffer(Entry, frozen=True):
    byte_length: Whole
    uri: str | None = None


class Meshopt(Entry, frozen=True):
    buffer: Whole
    byte_length: Whole
    byte_stride: Whole
    count: Whole
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"
    byte_offset: Whole = 0


class BufferViewExtensions(Entry, frozen=True):
    meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")
    older_meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")


class BufferView(Entry, frozen=True):
    buffer: Whole
    byte_length: Whole
    byte_offset: Whole = 0
    byte_stride: Whole = 0
    extensions: BufferViewExtensions = BufferViewExtensions()


class SparseIndices(Entry, frozen=True):
    buffer_view: Whole
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Whole = 0


class SparseValues(Entry, frozen=True):
    buffer_view: Whole
    byte_offset: Whole = 0


class Sparse(Entry, frozen=True):
    count: Whole
    indices: SparseIndices
    values: SparseValues


class Accessor(Entry, frozen=True):
    component_type: int
    count: Whole
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Whole | None = None
    byte_offset: Whole = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Entry, frozen=True):
    uri: str | None = None
    buffer_view: Whole | None = None
    name: str | None = None


class Sampler(Entry, frozen=True):
    mag_filter: int | None = None
    min_filter: int | None = None
    wrap_s: int | None = None
    wrap_t: int | None = None


class ImageSource(Entry, frozen=True):
    source: Whole | None = None


class TextureExtensions(Entry, frozen=True):
    webp: ImageSource = field(default=ImageSource(), name="EXT_texture_webp")
    ktx2: ImageSource = field(default=ImageSource(), name="KHR_texture_basisu")


class Texture(Entry, frozen=True):
    source: Whole | None = None
    sampler: Whole | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(Entry, frozen=True):
    offset: Vector2 = (0.0, 0.0)
    rotation: Number = 0.0
    scale: Vector2 = (1.0, 1.0)
    tex_coord: UvSet | None = None


class TextureInfoExtensions(Entry, frozen=True):
    transform: TextureTransform = field(default=TextureTransform(), name="KHR_texture_transform")


class TextureInfo(Entry, frozen=True):
    """A material's use of a texture. `scale` belongs to normal maps, and `strength` to occlusion maps."""

    index: Whole
    tex_coord: UvSet = 0
    scale: Number = 1.0
    strength: Number = 1.0
    extensions: TextureInfoExtensions = TextureInfoExtensions()


class MetallicRoughness(Entry, frozen=True):
    base_color_factor: Vector4 = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureInfo | None = None
    metallic_factor: Number = 1.0
    roughness_factor: Number = 1.0
    metallic_roughness_texture: TextureInfo | None = None


class Material(Entry, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Vector3 = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Number = 0.5
    double_sided: bool = False
    name: str | None = None
    extensions: dict[str, Any] = field(default_factory=dict)
    """Checked as they are read, against the table in `material_extensions`."""


class Draco(Entry, frozen=True):
    buffer_view: Whole
    attributes: Attributes


class VariantMapping(Entry, frozen=True):
    material: Whole
    variants: tuple[Whole, ...] = ()


class VariantMappings(Entry, frozen=True):
    mappings: tuple[VariantMapping, ...] = ()


class PrimitiveExtensions(Entry, frozen=True):
    variants: VariantMappings = field(default=VariantMappings(), name="KHR_materials_variants")
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class Primitive(Entry, frozen=True):
    attributes: Attributes
    indices: Whole | None = None
    material: Whole | None = None
    mode: Annotated[int, Meta(ge=POINTS, le=TRIANGLE_FAN)] = TRIANGLES
    targets: tuple[Attributes, ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()


class Mesh(Entry, frozen=True):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Number, ...] = ()
    name: str | None = None
    extras: Any = None


class Skin(Entry, frozen=True):
    joints: Annotated[tuple[Whole, ...], Meta(min_length=1)]
    inverse_bind_matrices: Whole | None = None


class Perspective(Entry, frozen=True):
    yfov: Number
    znear: Number = 0.0
    zfar: Number | None = None
    aspect_ratio: Number | None = None


class Orthographic(Entry, frozen=True):
    xmag: Number
    ymag: Number
    znear: Number = 0.0
    zfar: Number | None = None


class Camera(Entry, frozen=True):
    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None
    name: str | None = None


class Cone(Entry, frozen=True):
    inner_cone_angle: Number = 0.0
    outer_cone_angle: Number = 0.7853981633974483


class Light(Entry, frozen=True):
    type: Literal["directional", "point", "spot"]
    color: Vector3 = (1.0, 1.0, 1.0)
    intensity: Number = 1.0
    range: Number | None = None
    spot: Cone = Cone()


class NodeLight(Entry, frozen=True):
    light: Whole | None = None


class Visibility(Entry, frozen=True):
    visible: bool = True


class Instancing(Entry, frozen=True):
    attributes: Attributes = field(default_factory=dict)


class NodeExtensions(Entry, frozen=True):
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")
    punctual: NodeLight = field(default=NodeLight(), name="KHR_lights_punctual")
    visibility: Visibility = field(default=Visibility(), name="KHR_node_visibility")


class Node(Entry, frozen=True):
    children: tuple[Whole, ...] = ()
    matrix: Annotated[tuple[Number, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vector3 = (0.0, 0.0, 0.0)
    rotation: Vector4 = (0.0, 0.0, 0.0, 1.0)
    scale: Vector3 = (1.0, 1.0, 1.0)
    mesh: Whole | None = None
    skin: Whole | None = None
    camera: Whole | None = None
    weights: tuple[Number, ...] = ()
    name: str | None = None
    extensions: NodeExtensions = NodeExtensions()


class Scene(Entry, frozen=True):
    nodes: tuple[Whole, ...] = ()


class Lights(Entry, frozen=True):
    lights: tuple[Light, ...] = ()


class Pointer(Entry, frozen=True):
    pointer: str | None = None


class TargetExtensions(Entry, frozen=True):
    pointer: Pointer = field(default=Pointer(), name="KHR_animation_pointer")


class ChannelTarget(Entry, frozen=True):
    path: str = ""
    node: int | None = None
    extensions: TargetExtensions = TargetExtensions()


class Channel(Entry, frozen=True):
    sampler: Whole
    target: ChannelTarget


class AnimationSampler(Entry, frozen=True):
    input: Whole
    output: Whole
    interpolation: str = "LINEAR"


class Animation(Entry, frozen=True):
    channels: tuple[Channel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()
    name: str | None = None


class Variant(Entry, frozen=True):
    name: str | None = None


class Variants(Entry, frozen=True):
    variants: tuple[Variant, ...] = ()


class RootExtensions(Entry, frozen=True):
    variants: Variants = field(default=Variants(), name="KHR_materials_variants")
    punctual: Lights = field(default=Lights(), name="KHR_lights_punctual")


class Asset(Entry, frozen=True):
    version: str | float = ""
    min_version: str = "2.0"


class Header(Entry, frozen=True):
    """What any version of glTF can be decoded as, to learn why the whole could not be."""

    asset: Asset = Asset()
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Gltf(Header, frozen=True):
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    images: tuple[Image, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    textures: tuple[Texture, ...] = ()
    materials: tuple[Material, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    animations: tuple[Animation, ...] = ()
    cameras: tuple[Camera, ...] = ()
    nodes: tuple[Node, ...] = ()
    scenes: tuple[Scene, ...] = ()
    scene: Whole | None = None
    extensions: RootExtensions = RootExtensions()
