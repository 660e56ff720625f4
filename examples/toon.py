"""A hook cuts the light into bands. The outline is a swollen copy, of which only the back is drawn."""

import renderer as rd

BANDS = """
void change_color(inout vec3 color, Surface surface) {
    Incident sun = incident_light(0, surface);
    float light = dot(surface.normal, sun.direction) * sun.unblocked.g;
    color = surface.base_color * (light > 0.65 ? 1.0 : light > 0.15 ? 0.6 : 0.25);
}
"""
SWELL = "void move_vertex(inout Vertex vertex) { vertex.position += 0.012 * vertex.normal; }"
outline = rd.DrawState(cull="front", casts_shadows=False)

ring = rd.torus(material=rd.Material("darkorange", shader=rd.Shader(BANDS)))
scene = rd.Scene()
scene.add(rd.DirectionalLight((-1, -1.2, -0.4), shadows=True))
for pose in (rd.translation(-0.18, 0, 0), rd.translation(0.18, 0, 0) @ rd.rotation("x", 90)):
    scene.add(ring, pose)
    scene.add(ring.with_material(rd.Material("black", shading="unlit", shader=rd.Shader(SWELL), state=outline)), pose)
frame = rd.render(scene, size=(320, 220), background="white")

if __name__ == "__main__":
    frame.save("toon.png")
