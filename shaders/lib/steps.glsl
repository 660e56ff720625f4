// Colours for counting, in sRGB: blue for 0, then cyan, green, yellow, orange, red, magenta, and white from 7 on.

vec3 step_color(float number) {
    const vec3 STEPS[8] = vec3[](
        vec3(40, 70, 200), vec3(40, 190, 220), vec3(50, 180, 70), vec3(240, 220, 50),
        vec3(245, 140, 30), vec3(220, 40, 40), vec3(220, 60, 210), vec3(255)
    );
    float place = clamp(number, 0.0, 7.0);
    return mix(STEPS[int(place)], STEPS[min(int(place) + 1, 7)], fract(place)) / 255.0;
}
