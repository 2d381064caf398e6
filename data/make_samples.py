"""Write the tables of configs/conversions.yaml and configs/panel.yaml: `python -m data.make_samples`."""

from pathlib import Path

from mmm.simulation import simulate

FOLDER = Path(__file__).parent
ORDER_VALUE = 80


def main() -> None:
    daily = simulate("daily", 1, periods=730, channels=3).data
    daily.insert(1, "orders", (daily.pop("revenue") / ORDER_VALUE).round().astype(int))
    daily.to_csv(FOLDER / "daily_orders.csv", index=False)
    simulate("plain", 1, periods=104, channels=3, markets=4).data.to_csv(FOLDER / "regions.csv", index=False)


if __name__ == "__main__":
    main()
