// cuFFT against the sum that defines it.
#include <cufftXt.h>

struct Box {
    int n[3];
    int size() const { return n[0] * n[1] * n[2]; }
};

static Numbers fourier(const Numbers &x, Box box, int sign) {
    Numbers now = x;
    for (int axis = 2, step = 1; axis >= 0; step *= box.n[axis--]) {
        Numbers next(x.size());
        int n = box.n[axis];
        for (int i = 0; i < (int)x.size(); i++)
            for (int j = 0, k = i / step % n; j < n; j++)
                next[i] += now[i + (j - k) * step] * std::polar(1.0, sign * 2 * M_PI * (j * k % n) / n);
        now = next;
    }
    return now;
}

// Cuts or pads each line.
static Numbers resized(const Numbers &x, int from, int to) {
    Numbers lines;
    for (int i = 0; i < (int)x.size() / from * to; i++) lines.push_back(i % to < from ? x[i / to * from + i % to] : 0);
    return lines;
}

template <class R, class C> void basic_transforms(cufftType c2c, cufftType r2c, cufftType c2r, int rank, Box box) {
    const int batch = 2, n = box.n[2], half = n / 2 + 1, lines = batch * box.size() / n;
    double most = slack<R>() * box.size();
    auto run = [&](cufftType type, void *in, void *out, int direction) {
        cufftHandle plan;
        OK(cufftPlanMany(&plan, rank, box.n + 3 - rank, nullptr, 0, 0, nullptr, 0, 0, type, batch));
        OK(cufftXtExec(plan, in, out, direction));
        OK(cufftDestroy(plan));
    };
    Numbers z = draw<C>(lines * n), x = draw<R>(lines * n), scaled = x;
    Array<C> complex(z), spectrum(z.size());
    run(c2c, complex, spectrum, CUFFT_FORWARD), run(c2c, complex, complex, CUFFT_INVERSE);
    NEAR(spectrum.get(), fourier(z, box, -1), most), NEAR(complex.get(), fourier(z, box, 1), most);

    for (Z &one : scaled) one *= box.size();
    Array<R> real(x), padded(resized(x, n, 2 * half));
    Array<C> halves(lines * half);
    run(r2c, real, halves, CUFFT_FORWARD);
    NEAR(halves.get(), resized(fourier(x, box, -1), n, half), most);
    run(c2r, halves, real, CUFFT_INVERSE);
    run(r2c, padded, padded, CUFFT_FORWARD), run(c2r, padded, padded, CUFFT_INVERSE);
    NEAR(real.get(), scaled, most), NEAR(resized(padded.get(), 2 * half, n), scaled, most);
}

// An interleaved batch with padded lines, to a packed one with gaps, with its own work area and in a graph.
static void advanced_layout() {
    int n[] = {3, 5}, in[] = {0, 7}, out[] = {3, 5};
    Numbers z = draw<cufftComplex>(42), want(40, 9);
    Array<cufftComplex> from(z), to(want);
    for (int entry = 0; entry < 2; entry++) {
        Numbers spectrum = fourier(MATRIX(5, 3, z[entry + 2 * (i + 7 * j)]).at, {{1, 3, 5}}, -1);
        std::copy(spectrum.begin(), spectrum.end(), want.begin() + 20 * entry);
    }
    cufftHandle plan;
    size_t bytes;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    OK(cufftCreate(&plan)), OK(cufftSetAutoAllocation(plan, 0));
    OK(cufftMakePlanMany(plan, 2, n, in, 2, 1, out, 1, 20, CUFFT_C2C, 2, &bytes));
    Array<char> area(bytes + 1);
    cudaStreamCreate(&stream);
    OK(cufftSetWorkArea(plan, area)), OK(cufftSetStream(plan, stream));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    OK(cufftExecC2C(plan, from, to, CUFFT_FORWARD));
    OK(cudaStreamEndCapture(stream, &graph));
    NEAR(to.get(), Numbers(40, 9), 0);
    cudaGraphInstantiate(&ready, graph, 0), cudaGraphLaunch(ready, stream);
    NEAR(to.get(), want, 1e-4);
    cufftDestroy(plan), cudaGraphExecDestroy(ready), cudaGraphDestroy(graph), cudaStreamDestroy(stream);
}

// Large enough for several workers: a few waves, each of which is one peak of the spectrum.
static void shared_among_workers(int rank, Box box, int batch) {
    Numbers waves, peaks(box.size() * batch);
    for (int entry = 0; entry < batch; entry++) {
        int k[] = {(entry + 2) % box.n[0], (entry + 5) % box.n[1], (entry + 11) % box.n[2]};
        peaks[entry * box.size() + (k[0] * box.n[1] + k[1]) * box.n[2] + k[2]] = box.size();
        for (int i = 0; i < box.size(); i++)
            waves.push_back(std::polar(1.0, 2 * M_PI *
                                                (1.0 * k[0] * (i / box.n[2] / box.n[1]) / box.n[0] +
                                                 1.0 * k[1] * (i / box.n[2] % box.n[1]) / box.n[1] +
                                                 1.0 * k[2] * (i % box.n[2]) / box.n[2])));
    }
    Array<cufftDoubleComplex> data(waves);
    cufftHandle plan;
    OK(cufftPlanMany(&plan, rank, box.n + 3 - rank, nullptr, 0, 0, nullptr, 0, 0, CUFFT_Z2Z, batch));
    OK(cufftExecZ2Z(plan, data, data, CUFFT_FORWARD)), OK(cufftDestroy(plan));
    NEAR(data.get(), peaks, 1e-7);
}

static void test_fft() {
    const std::pair<int, Box> shapes[] = {{1, {{1, 1, 2}}},  {1, {{1, 1, 128}}}, {1, {{1, 1, 105}}}, {1, {{1, 1, 74}}},
                                          {2, {{1, 37, 6}}}, {2, {{1, 8, 5}}},   {3, {{3, 4, 10}}}};
    for (auto shape : shapes) {
        basic_transforms<float, cufftComplex>(CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, shape.first, shape.second);
        basic_transforms<double, cufftDoubleComplex>(CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D, shape.first, shape.second);
    }
    advanced_layout();
    shared_among_workers(1, {{1, 1, 100000}}, 1), shared_among_workers(3, {{10, 37, 21}}, 17);
}
