"""The inspector's picture of a small scene on its way through the pipeline."""

import renderer as rd

scene = rd.Scene()
scene.add(rd.box(material=rd.Material("orange", double_sided=False)), rd.translation(-0.8, 0, 0) @ rd.rotation("y", 30))
scene.add(rd.sphere(0.5, 16, material=rd.Material("skyblue", opacity=0.5)), rd.translation(0, 0, 1))
scene.add(rd.torus(material=rd.Material("crimson", double_sided=False)), rd.translation(1.3, 0, -0.6))
scene.add(rd.plane(4), rd.translation(0, -0.5, 0))
frame = rd.stage_sheet(scene, rd.Camera.look_at((0.5, 1.5, 4), yfov=35), size=(400, 300))

if __name__ == "__main__":
    frame.save("stage-sheet.png")
