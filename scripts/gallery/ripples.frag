// A Shadertoy shader. Open it as it is: kiln-live scripts/gallery/ripples.frag
float swell(vec2 p) {
    float height = 0.0;
    for (int i = 0; i < 4; i++) {
        float turn = float(i) * 1.9 + iTime * 0.1;
        float away = distance(p, 0.33 * vec2(1.4 * cos(turn), sin(turn * 1.3)));
        height += sin(away * 60.0 - iTime * 2.0) / (1.0 + 9.0 * away);
    }
    return height;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    float height = swell(p);
    vec2 slope = vec2(swell(p + vec2(0.002, 0)), swell(p + vec2(0, 0.002))) - height;
    vec3 normal = normalize(vec3(-slope, 0.12));
    vec3 water = mix(vec3(0.02, 0.13, 0.25), vec3(0.15, 0.55, 0.62), 0.5 + 0.6 * (normal.y + p.y));
    float sparkle = pow(max(dot(normal, normalize(vec3(-0.4, 0.55, 0.75))), 0.0), 40.0);
    fragColor = vec4(water + vec3(1.0, 0.85, 0.6) * sparkle, 1.0);
}
