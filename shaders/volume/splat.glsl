// What a splat's vertices hand to its fragments. The including stage defines VARYING as `out` or `in`.

const float SPLAT_REACH = 3.2;  // Standard deviations.

VARYING vec2 v_offset;  // From its middle, in standard deviations.
flat VARYING vec3 v_light, v_display;
flat VARYING vec3 v_splat;  // The optical depth through its middle; its place on the ray; and its standard deviation there.
