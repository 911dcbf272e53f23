/* polynomials.h - written by polynomials.py. Coefficients for floats, then for doubles, lowest first. */
#ifndef HEDDLE_CODEGEN_POLYNOMIALS_H
#define HEDDLE_CODEGEN_POLYNOMIALS_H

enum { MAX_TERMS = 22 };
typedef struct {
    unsigned count;
    double terms[MAX_TERMS];
} Polynomial;

/* (e^x - 1 - x) / x^2 */
static const Polynomial exp_terms[] = {
    {5, {0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558aap-5, 0x1.123988p-7, 0x1.6a5414p-10}},
    {10,
     {0x1.000000000000ap-1, 0x1.55555555555p-3, 0x1.55555555506a5p-5, 0x1.111111112638p-7, 0x1.6c16c1847e86fp-10,
      0x1.a01a01327d19dp-13, 0x1.a01999468d3cdp-16, 0x1.71df13465f7p-19, 0x1.28ae16086dccap-22,
      0x1.ad9bdd571bda1p-26}}};
/* the same */
static const Polynomial expm1_terms[] = {
    {6, {0x1.p-1, 0x1.555552p-3, 0x1.5554eep-5, 0x1.1115ecp-7, 0x1.6d45c2p-10, 0x1.9a184p-13}},
    {11,
     {0x1.p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5, 0x1.111111110f654p-7, 0x1.6c16c16c1ab04p-10,
      0x1.a01a01b003fe9p-13, 0x1.a01a018e0bd4cp-16, 0x1.71ddf80de5ab8p-19, 0x1.27e51342bcfa3p-22, 0x1.af5f2f48a0da1p-26,
      0x1.1f1a2605fffedp-29}}};
/* (2^x - 1) / x */
static const Polynomial exp2_terms[] = {
    {6, {0x1.62e43p-1, 0x1.ebfbd4p-3, 0x1.c6af72p-5, 0x1.3b333ap-7, 0x1.5f0dcep-10, 0x1.3e043ap-13}},
    {11,
     {0x1.62e42fefa39fp-1, 0x1.ebfbdff82c5a6p-3, 0x1.c6b08d7049db2p-5, 0x1.3b2ab6fb9fd3dp-7, 0x1.5d87fe791c148p-10,
      0x1.4309130f8b33dp-13, 0x1.ffcbfa77891acp-17, 0x1.62bfc60123179p-20, 0x1.b5289acea78p-24, 0x1.e61de5bbae49bp-28,
      0x1.e4cf5aba79654p-32}}};
/* the same */
static const Polynomial fast_exp2_terms[] = {
    {5, {0x1.62e424p-1, 0x1.ebf9b4p-3, 0x1.c6babcp-5, 0x1.3cecd8p-7, 0x1.5aab84p-10}}, {0}};
/* (log(1 + x) - x) / x^2 */
static const Polynomial log_terms[] = {{8,
                                        {-0x1.fffffap-2, 0x1.5556f4p-2, -0x1.0004b2p-2, 0x1.98d2b8p-3, -0x1.535998p-3,
                                         0x1.3182p-3, -0x1.2519cp-3, 0x1.66092p-4}},
                                       {0}};
/* log2(1 + x) / x */
static const Polynomial fast_log2_terms[] = {{8,
                                              {0x1.715472p+0, -0x1.7155bap-1, 0x1.ec7b34p-2, -0x1.70ba68p-2,
                                               0x1.259a1ep-2, -0x1.001838p-2, 0x1.e4ff68p-3, -0x1.2a2dd6p-3}},
                                             {0}};
/* (atanh(x) - x) / x^3, in x^2 */
static const Polynomial atanh_terms[] = {
    {3, {0x1.55557ap-2, 0x1.995edap-3, 0x1.31dfeap-3}},
    {7,
     {0x1.5555555555592p-2, 0x1.999999997ff69p-3, 0x1.24924941dad53p-3, 0x1.c71c521a811a4p-4, 0x1.74663b8d4f116p-4,
      0x1.39a20ddfa1a71p-4, 0x1.2f023b2d2d985p-4}}};
/* (atanh(x) - x - x^3 / 3) / x^5, in x^2 */
static const Polynomial long_atanh_terms[] = {
    {0},
    {8,
     {0x1.9999999999996p-3, 0x1.2492492492f47p-3, 0x1.c71c71c598461p-4, 0x1.745d182868214p-4, 0x1.3b13650ba4bb6p-4,
      0x1.112065246c4acp-4, 0x1.de3f031f40564p-5, 0x1.eab8f0257f054p-5}}};
/* (sin(x) - x) / x^3, in x^2 */
static const Polynomial sin_terms[] = {{3, {-0x1.555544p-3, 0x1.1106d6p-7, -0x1.992462p-13}},
                                       {6,
                                        {-0x1.5555555555547p-3, 0x1.111111110f5c9p-7, -0x1.a01a019bbe991p-13,
                                         0x1.71de353166914p-19, -0x1.ae5e30038c1e9p-26, 0x1.5d837269a83p-33}}};
/* (cos(x) - 1) / x^2, in x^2 */
static const Polynomial cos_terms[] = {{4, {-0x1.p-1, 0x1.55554ap-5, -0x1.6c0c24p-10, 0x1.99e5cap-16}},
                                       {7,
                                        {-0x1.p-1, 0x1.555555555554bp-5, -0x1.6c16c16c14ffep-10, 0x1.a01a019c8a559p-16,
                                         -0x1.27e4f7ec36bd8p-22, 0x1.1ee9d6ee5ec6ap-29, -0x1.8fa361b209c3fp-37}}};
/* sin(pi x) / x, in x^2 */
static const Polynomial sinpi_terms[] = {
    {5, {0x1.921fb6p+1, -0x1.4abbdap+2, 0x1.466b8ap+1, -0x1.328aeep-1, 0x1.41308p-4}}, {0}};
/* (cos(pi x) - 1) / x^2, in x^2 */
static const Polynomial cospi_terms[] = {{4, {-0x1.3bd3bp+2, 0x1.03bd9ep+2, -0x1.5502d2p+0, 0x1.c2a53p-3}}, {0}};
/* (tanh(x) - x) / x^3, in x^2 */
static const Polynomial tanh_terms[] = {
    {6, {-0x1.55554ap-2, 0x1.110ddcp-3, -0x1.b98166p-5, 0x1.5f938ap-6, -0x1.f67828p-8, 0x1.c8cc96p-10}},
    {13,
     {-0x1.555555555554ap-2, 0x1.111111111046ep-3, -0x1.ba1ba1b97e65dp-5, 0x1.664f4863f2af6p-6, -0x1.226e31cd40601p-7,
      0x1.d6d3488c6981bp-9, -0x1.7d9c7bf4eb344p-10, 0x1.351971d4d3f37p-11, -0x1.f25466aabad55p-13,
      0x1.87f131a0b39a4p-14, -0x1.1a07b6f77ab0fp-15, 0x1.3e964710b09a5p-17, -0x1.8ef8a31f52775p-20}}};
/* (atan(x) - x) / x^3, in x^2 */
static const Polynomial atan_terms[] = {{8,
                                         {-0x1.5554dcp-2, 0x1.9978eep-3, -0x1.230abp-3, 0x1.b4dfdcp-4, -0x1.3553f6p-4,
                                          0x1.61f768p-5, -0x1.0c243p-6, 0x1.7ec274p-9}},
                                        {0}};
/* the same */
static const Polynomial small_atan_terms[] = {
    {0},
    {13,
     {-0x1.5555555555552p-2, 0x1.99999999990dfp-3, -0x1.2492492453adcp-3, 0x1.c71c71ab0db73p-4, -0x1.745d1392b3e04p-4,
      0x1.3b1360eda3487p-4, -0x1.110c73f91ad42p-4, 0x1.e183056eac0cap-5, -0x1.ac73ae8a6e6bbp-5, 0x1.77ffdc6dadfb6p-5,
      -0x1.30261e95f851p-5, 0x1.83c1ca4220fd6p-6, -0x1.125b9bcf51c6ap-7}}};
/* (asin(x) - x) / x^3, in x^2 */
static const Polynomial asin_terms[] = {
    {5, {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b74p-5, 0x1.8c4134p-6, 0x1.5959d6p-5}},
    {12,
     {0x1.555555555539p-3, 0x1.333333336e809p-4, 0x1.6db6db427aadbp-5, 0x1.f1c72c38d6e1p-6, 0x1.6e89f443d6a56p-6,
      0x1.1c6be16b107f6p-6, 0x1.c6fdc66572dcp-7, 0x1.8ec2dd154dbf3p-7, 0x1.abd06fe58565bp-8, 0x1.3ff3ed1f67405p-6,
      -0x1.09d2014db5eb8p-6, 0x1.056d0800bfd2cp-5}}};
/* (sinh(x) - x) / x^3, in x^2 */
static const Polynomial sinh_terms[] = {
    {4, {0x1.555556p-3, 0x1.1110eap-7, 0x1.a01c2p-13, 0x1.7677a8p-19}},
    {7,
     {0x1.5555555555556p-3, 0x1.111111111103fp-7, 0x1.a01a01a031b1fp-13, 0x1.71de3a40377dcp-19, 0x1.ae646b66196b1p-26,
      0x1.6118d5fb0c37fp-33, 0x1.b531885060cbep-41}}};
/* erf(x) / x - 1, in x^2 */
static const Polynomial erf_terms[] = {
    {7, {0x1.06eba8p-3, -0x1.81274p-2, 0x1.ce2d52p-4, -0x1.b7fec4p-6, 0x1.542fecp-8, -0x1.a5197ap-11, 0x1.4c5cb4p-14}},
    {0}};
/* log2(erfc(1 + x)) */
static const Polynomial log_erfc_terms[] = {
    {7, {-0x1.558eaep+1, -0x1.e75318p+1, -0x1.376416p+0, -0x1.ea4284p-5, 0x1.d2506p-7, -0x1.55ff02p-9, 0x1.12695p-12}},
    {0}};
/* ((1 + 2a) e^(a^2) erfc(a) - 1) / u, in 2u - 1, for u = a / (a + 3) */
static const Polynomial erfc_terms[] = {
    {10,
     {0x1.03148cp-1, -0x1.8df4c2p-1, 0x1.5d403ep-1, -0x1.b0ff86p-2, 0x1.79856cp-3, -0x1.8656ap-5, -0x1.32ad48p-15,
      0x1.3e1924p-8, -0x1.b5ca8cp-11, -0x1.68855cp-12}},
    {22, {0x1.03148b5f9261dp-1,   -0x1.8df4cdbd61a8bp-1,  0x1.5d40a2324c5cep-1,  -0x1.b0fdddbee4f05p-2,
          0x1.79703b438023ap-3,   -0x1.86984b2d93e01p-5,  0x1.23872216ca679p-13, 0x1.426c14e364af5p-8,
          -0x1.2b789999d47b4p-10, -0x1.b58ab3fa8c813p-12, 0x1.b2031c541e872p-13, 0x1.6abea217dd2a6p-15,
          -0x1.17b8b4c50061p-15,  -0x1.cb69d56c72b15p-18, 0x1.69aa4ba0c7246p-18, 0x1.9bf1cf975fa79p-20,
          -0x1.c09d2d8b063dp-21,  -0x1.8c866cc1354abp-22, 0x1.cd177835c388ap-24, 0x1.38e6a78876f86p-24,
          -0x1.133096e7de58ep-27, -0x1.1158976d88e7dp-27}}};
/* x^(-1/3) */
static const Polynomial cbrt_terms[] = {
    {5, {0x1.dfe00cp+0, -0x1.dc9f34p+0, 0x1.8faf2p+0, -0x1.679bdap-1, 0x1.06e36p-3}},
    {8,
     {0x1.1ae969a40c073p+1, -0x1.ed566d57ffb09p+1, 0x1.a1b9a6ebf81fp+2, -0x1.dd4d0a072f809p+2, 0x1.6489753175638p+2,
      -0x1.4ebfb9bc18a6dp+1, 0x1.66f7b0e5356d7p-1, -0x1.4faa6d3ca8f96p-4}}};

#endif
