"""PyTorch's own operators on the CPU's device."""

from clients import CPU_ONLY, ClientCase


class Stock(ClientCase):
    def test_tensors_live_on_the_device(self):
        source = """
            import torch
            a = torch.arange(4.0, device="cuda") + torch.ones(4).cuda()
            print(a, a.sum().item())
        """
        self.assert_clean(self.run_script(source), "tensor([1., 2., 3., 4.], device='cuda:0') 10.0\n")


class CpuOnly(Stock):
    python = CPU_ONLY
