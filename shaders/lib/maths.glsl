const float PI = 3.14159265358979;

float saturate(float x) {
    return clamp(x, 0.0, 1.0);
}

float max3(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

float pow5(float x) {
    float square = x * x;
    return square * square * x;
}

// The zero vector stays zero, where normalize would give NaN.
vec3 safe_normalize(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// Some unit vector at right angles to a unit vector.
vec3 perpendicular(vec3 n) {
    return normalize(cross(abs(n.y) < 0.999 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), n));
}

// One number that tells most planes' normals apart.
float slant_of(vec3 normal) {
    return dot(normal, vec3(0.27, 1.0, -0.59));
}
