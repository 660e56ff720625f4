"""The floor marks its pixels in the stencil, and a flipped copy of the scene is drawn only there."""

import renderer as rd

marking = rd.DrawState(
    order=1, color_write=False, depth_write=False, stencil=rd.Stencil("always", 1, on_pass="replace")
)
reflected = rd.DrawState(order=2, stencil=rd.Stencil("equal", 1))
glazing = rd.DrawState(order=3, blend="alpha")

scene = rd.Scene()
scene.add(rd.cylinder(1.1, 0.001, material=rd.Material(state=marking)))
scene.add(rd.cylinder(1.1, 0.001, material=rd.Material("#304860", opacity=0.4, state=glazing)))
for shape, color, place in [(rd.box(0.7), "tomato", (-0.45, 0.35, 0.1)), (rd.sphere(0.4), "gold", (0.5, 0.55, 0.4))]:
    scene.add(shape.with_material(rd.Material(color)), rd.translation(place))
    flipped = rd.scaling((1, -1, 1)) @ rd.translation(place)
    scene.add(shape.with_material(rd.Material(color, state=reflected)), flipped)

frame = rd.render(scene, rd.Camera.look_at((0.8, 1.7, 3), (0, 0.15, 0), yfov=32), size=(360, 240), background="white")

if __name__ == "__main__":
    frame.save("stencil-mirror.png")
